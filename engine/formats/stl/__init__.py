"""STL, the format of 3D printers."""
