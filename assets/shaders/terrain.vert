#define VARYING out
#include "frame.glsl"
#include "vertex_format.glsl"
#include "terrain_varyings.glsl"

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewProjectionMatrix;
#ifdef FADING
uniform mat4 fade_times;  // when each octant began to fade in; then when each began to fade out
#endif

void main() {
    float cell;
    vec3 position = scene_position(p3d_ModelMatrix, cell);
    float range = length(position - eye.xyz);

    // Growing each quad by a fraction of a pixel closes the pinholes where quads of different
    // sizes meet. A skirt is pushed back instead, so that it never shows through its own ground.
    vec3 drawn = position + outward() * (is_skirt() ? 0.3e-4 : 1.2e-4) * range;
    if (is_skirt()) drawn += (position - eye.xyz) * 1e-3;
    gl_Position = p3d_ViewProjectionMatrix * vec4(drawn, 1.0);

    // Up close, single voxels keep some light of their own. Farther off that would be stripes.
    vec3 normal = face_normal();
    side = vec4(normal, depth_class() < SHELTERED ? 1.0 : depth_class() == SHELTERED ? 0.62 : 0.2);
    bool natural = has_smooth_normal(), ground = natural && depth_class() == ON_GROUND;
    float far = smoothstep(40.0, 320.0, range);
    if (natural) {
        float blend = ground ? mix(0.68, 1.0, far) : mix(0.55, 0.78, far);
        normal = normalize(mix(normal, smooth_normal(), blend));
    }
    float enclosed = occlusion() * (natural ? mix(0.3, 0.0, far) : 0.5);
    float sunward = dot(normal, sun.xyz);
    if (finish() == FOLIAGE) sunward = sunward * 0.8 + 0.2;  // leaves and grass let light through

    place = vec4(position, air.w * float(ground));
    texel_place = vec4(texture_place(position), max(sunward, 0.0));
    facing = vec4(normal, 1.0 - enclosed);
    haze = haze_at(position - eye.xyz);
    vec4 custom = custom_color();
    paint = vec4(custom.rgb, float(finish()) + 8.0 * custom.a + 16.0 * float(natural || face() == SPRITE));
#if VIEW == LEVELS
    paint.rgb = 0.55 + 0.4 * cos(log2(cell) * 2.4 + vec3(0.0, 2.1, 4.2));
#endif
#ifdef FADING
    uint n = octant();
    vec2 began = vec2(fade_times[n >> 2u][n & 3u], fade_times[2u + (n >> 2u)][n & 3u]);
    fade = (eye.w - began) / FADE_S;
#endif
#ifdef SHADOWS
    bias = natural ? cell * 1.8 : 0.3;  // the steps of a smooth hill must not shade each other
#endif
}
