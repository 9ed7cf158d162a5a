"""The web: the address guard, search, reading pages, and a browser to drive."""

import warnings

# Importing trafilatura asks urllib3 for it, on behalf of a downloader that Nagori does not use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
