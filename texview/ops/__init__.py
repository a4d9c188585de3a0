"""Array in, array out. Modules with kernels import Numba, so higher layers import them on first use."""
