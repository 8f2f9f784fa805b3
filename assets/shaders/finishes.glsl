// In the order of FINISHES in engine/content/blocks.py.
const uint MATTE = 0u, GLOWING = 1u, GLASS = 2u, WATER = 3u, FOLIAGE = 4u, METAL = 5u;
