"""The old home of ``single_blas``."""

from posetra.order.blas import single_blas

__all__ = ["single_blas"]
