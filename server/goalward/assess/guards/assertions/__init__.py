"""What a test asserts, in one form for every language and assertion library."""
