"""Where things are, as the rig and its guests both see them."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = CHECKOUT / "build"
MODEL = BUILD / "rig/pvrdma-model"
PROGRAMS = BUILD / "rig/programs"
