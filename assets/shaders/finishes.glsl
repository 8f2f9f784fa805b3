// In the order of FINISHES in engine/content/blocks.py.
const uint MATTE = 0u, GLOWING = 1u, GLASS = 2u, WATER = 3u, FOLIAGE = 4u, METAL = 5u;

// What the linear pipeline is told of a pixel's surface.
const float PLAIN = 0.0, SEA_BED = 0.5, MIRROR = 1.0;
