"""Reading ONNX graphs."""

from nialg.extras import require

require("onnx", "onnx")
require("onnxruntime", "onnx")
