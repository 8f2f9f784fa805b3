// The opaque pass records each pixel's surface in three textures:
//   its own color, and its depth under the sea. The sky's pixels hold the sky's light instead
//   its normal, and whether it is PLAIN, SEA_BED or a MIRROR
//   these traits, in four channels

const uint NO_AXIS = 3u;  // for what does not stand on the grid: plants, leaves, slopes and pieces

struct Traits {
    uint finish;
    bool natural;
    uint axis;  // that its face is across
    uint level;
    float guessed_sky, open;  // as in a Point
    float highlighted;        // by a tool, from 0 to 1
};

vec4 packed_traits(Traits of) {
    uint first = of.finish | uint(of.natural) << 3u | of.axis << 4u;
    uint second = of.level | uint(of.guessed_sky * 15.0 + 0.5) << 4u;
    return vec4(vec2(first, second) / 255.0, of.open, of.highlighted);
}

Traits unpacked_traits(vec4 texel) {
    uvec2 bytes = uvec2(texel.xy * 255.0 + 0.5);
    return Traits(bytes.x & 7u, (bytes.x & 8u) != 0u, bytes.x >> 4u, bytes.y & 15u, float(bytes.y >> 4u) / 15.0, texel.z, texel.w);
}
