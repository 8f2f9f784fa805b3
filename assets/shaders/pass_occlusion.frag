// At half size. r: ambient occlusion; g: how much sunlit air is in front of the pixel; b: its depth, in metres.
#include "frame.glsl"
#include "screen.glsl"
#include "sun_shadow.glsl"

in vec2 spot;
out vec4 color;

// A spiral of taps in the air over a point, whose radius grows from 4 cm to 2 m. Each is hidden if
// something is drawn just in front of it. From afar the spiral is wider, and shades the woods.
float openness(vec2 middle, vec3 offset, float depth, float turn) {
    const int TAPS = 16;
    vec3 normal = normalize(textureLod(scene_surface, middle, 0.0).xyz - 0.5);
    vec3 across = normalize(cross(normal, vec3(0.48, 0.64, 0.6))), along = cross(normal, across);
    vec2 way = vec2(cos(TAU * turn), sin(TAU * turn));
    float pixel = depth * lens.w, hidden = 0.0;
    float least = max(2.0, 2.5 * pixel), most = min(max(100.0, 40.0 * pixel), 0.5 * depth);
    // The steps of a slope must not shade it, or it would be striped.
    float sloping = smoothstep(0.0, 0.02, 1.0 - max(max(abs(normal.x), abs(normal.y)), abs(normal.z)));
    offset += normal * (0.3 + 1.2 * pixel + 1.2 * sloping);
    for (int n = 0; n < TAPS; n++) {
        float radius = least * pow(max(most / least, 1.0), (float(n) + fract(turn * 4.0 + 0.37)) / float(TAPS));
        float rise = 0.35 + 0.6 * fract(turn * 7.0 + float(n) * 0.7549);
        way = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * way;
        vec3 tap = project(offset + radius * ((across * way.x + along * way.y) * sqrt(1.0 - rise * rise) + normal * rise));
        float behind = (tap.z - depth_at(tap.xy)) / radius;
        bool in_picture = all(lessThan(abs(tap.xy - 0.5), vec2(0.5)));
        hidden += smoothstep(0.0, 0.1, behind) * (1.0 - smoothstep(1.5, 3.0, behind)) * float(in_picture);
    }
    return pow(1.0 - hidden / float(TAPS), 2.9);
}

// In metres. The steps are shortest near the eye.
float sunlit_air(vec3 offset, float turn) {
    const int STEPS = 10;
    const float FARTHEST_SHAFT = 2200.0;
    if (effects.w == 0.0) return 0.0;  // shadows are off, so their maps hold nothing
    float reach = min(length(offset), FARTHEST_SHAFT), lit = 0.0;
    for (int n = 0; n < STEPS; n++) {
        float share = (float(n) + turn) / float(STEPS);
        vec3 place = eye.xyz + normalize(offset) * reach * share * share;
        vec4 near = spot_in(0, place), far = spot_in(1, place);
        float sunlit = near.w > 0.5 ? textureLod(shadow_map0, near.xyz, 0.0) : textureLod(shadow_map1, far.xyz, 0.0);
        lit += sunlit * 2.0 * share * exp2(-2.5 * share * share * reach / FARTHEST_SHAFT);
    }
    return lit / float(STEPS) * reach * VOXEL_M * mountain_shadow(eye.xyz, vec3(0.0, 1.0, 0.0), 1.0);
}

void main() {
    // Each pixel of a 4 x 4 block takes another turn, so that a blur of that size leaves no noise.
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int rank = ((pixel.x ^ pixel.y) & 1) << 3 | (pixel.y & 1) << 2 | ((pixel.x ^ pixel.y) & 2) | (pixel.y >> 1 & 1);
    float turn = fract((float(rank) + 0.5) / 16.0 + lens.z);
    vec2 middle = (vec2(2 * pixel) + 0.5) / vec2(textureSize(scene_depth, 0));
    float depth = depth_at(middle);
    vec3 offset = ray_through(middle) * depth;
    color = vec4(1.0, 0.0, depth * VOXEL_M, 1.0);
#ifdef AMBIENT_OCCLUSION
    if (depth < 50000.0) color.r = mix(openness(middle, offset, depth, turn), 1.0, smoothstep(15000.0, 50000.0, depth));
#endif
#ifdef LIGHT_SHAFTS
    color.g = sunlit_air(offset, turn);
#endif
}
