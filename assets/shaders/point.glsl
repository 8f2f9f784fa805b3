// A point of a surface, and what light makes of it.

struct Point {
    vec3 place, normal, color;
    float open;         // ambient occlusion: 1 in the open
    float sea_depth;    // on the sea bed, in voxels; else 0 or less
    float guessed_sky;  // from its depth below the ground
    float cell;         // the width that it is drawn at, in voxels
    float sunlit;       // 0 if something too small for the shadow maps hides the sun
    uint finish;
    bool natural;
    bool stepped;       // made of cubes, however it is lit
};

// For what is not terrain.
Point point_of(vec3 place, vec3 normal, vec3 color, uint finish) {
    return Point(place, normal, color, 1.0, 0.0, 1.0, 1.0, 1.0, finish, false, true);
}

// A pixel is its texel * tint + added. What is translucent gains this much opacity.
struct Shade {
    vec3 tint, added;
    float opacity;
};

// How bright a light's reflection is, given the direction halfway between it and the eye.
float highlight(Point point, vec3 halfway) {
    float sharpness = point.finish == METAL ? 70.0 : point.finish == MATTE || point.finish == FOLIAGE ? 24.0 : 900.0;
    float strength = point.finish == METAL ? 5.0 : sharpness > 100.0 ? 9.0 : point.natural ? 0.015 : 0.07;
    float aligned = max(dot(point.normal, halfway), 0.0);
    // Ripples too small to draw spread the sun's path over water.
    return strength * pow(aligned, sharpness) + (point.finish == WATER ? 0.7 * pow(aligned, 70.0) : 0.0);
}

// At `low` there is no tone curve. This turns light into a factor for a color, with a shoulder
// so that snow keeps its shape.
vec3 toned(vec3 light) { return sqrt(light * 1.45 / (1.0 + light * 0.36)); }
