"""Running kernels on an NVIDIA GPU. It needs the driver and the extra `cuda`, and no toolkit."""
