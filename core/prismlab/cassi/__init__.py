"""Coded-aperture snapshot spectral imaging: the camera model, solvers and training."""
