"""The user's folder: finding what changed in it, reading its files, and writing files back."""
