"""Other people's code: packages of features, and programs that push text."""
