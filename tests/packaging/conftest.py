import sys
from pathlib import Path

# As the recipe does. The folder is no package, because the name `packaging` is taken.
sys.path.append(str(Path(__file__).parents[2] / "packaging"))
