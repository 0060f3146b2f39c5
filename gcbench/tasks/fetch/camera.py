"""Small pictures of a MuJoCo model, taken without a display."""

import atexit
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.errors import InputError

SIDE = 64


class Camera:
    def __init__(self, model: Any, **view: Any) -> None:
        """`view` holds the fields of MuJoCo's free camera."""
        import mujoco

        self.mujoco, self.model, self.data = mujoco, model, mujoco.MjData(model)
        self.context = _open_context()
        # Antialiasing and shadows would triple the time that a picture takes.
        model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
        model.vis.global_.offwidth = model.vis.global_.offheight = SIDE
        self.canvas = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self.canvas)
        self.scene, self.lens, self.shown = (
            mujoco.MjvScene(model, 100),
            mujoco.MjvCamera(),
            mujoco.MjvOption(),
        )
        for effect in ("SHADOW", "REFLECTION", "SKYBOX"):
            self.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = False
        self.shown.sitegroup[:] = False  # the goal's marker is a site
        for field, value in view.items():
            setattr(self.lens, field, value)

    def picture(self, joints: NDArray[np.float64]) -> NDArray[np.uint8]:
        """The model in this pose: rows from the top, then columns, then colours, flattened."""
        mujoco, frame = self.mujoco, self.mujoco.MjrRect(0, 0, SIDE, SIDE)
        self.data.qpos = joints
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self.model, self.data, self.shown, None, self.lens, everything, self.scene)
        self.context.make_current()  # another camera may have drawn since
        mujoco.mjr_render(frame, self.scene, self.canvas)
        pixels = np.empty((SIDE, SIDE, 3), np.uint8)
        mujoco.mjr_readPixels(pixels, None, frame, self.canvas)
        return pixels[::-1].flatten()


def _open_context() -> Any:
    os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa then draws on the caller's thread
    # torch loads Triton when training starts, which crashes if Mesa's LLVM was loaded first.
    with suppress(ImportError):
        import_module("triton")
    try:
        backend = import_module("mujoco.egl" if sys.platform == "linux" else "mujoco")
        # Asked first, because a context that fails to open prints a traceback when it is collected.
        if sys.platform == "linux" and not backend.create_initialized_egl_device_display():
            raise OSError("no driver")
        context = backend.GLContext(SIDE, SIDE)
        context.make_current()
    except Exception as error:  # PyOpenGL meets a missing library with errors of every kind
        raise InputError(
            "image tasks draw with OpenGL through EGL, which did not start. On Debian and Ubuntu, install "
            f"libegl1, libopengl0 and libgl1-mesa-dri ({type(error).__name__}: {error})"
        ) from error
    atexit.register(context.free)
    return context
