"""The local transport between Goalward's processes."""
