import os

# Or Ray trades 127.0.0.1 for a real address. It reads this on import, which other trainers do too.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["HF_HUB_OFFLINE"] = "1"  # or `datasets` reports each load to its hub
