"""Loading the models: a publisher's weights, our adapters, and ONNX Runtime to run them."""

import os

# ONNX Runtime reads this when it is imported. Otherwise it reports usage and writes a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
