"""The domain ai.onnx.ml, which the exporters of scikit-learn, LightGBM and XGBoost write.

Its specification says little. A result is defined here if the text settles it, or if ONNX Runtime
and onnx.reference agree on it.
"""
