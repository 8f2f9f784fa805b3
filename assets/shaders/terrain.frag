#define VARYING in
#include "frame.glsl"
#include "terrain_varyings.glsl"
#include "lighting.glsl"

uniform sampler2DArray atlas;
uniform sampler2D noise;
uniform vec4 sea_level;      // x: its height in the scene
uniform sampler3D marked;    // the voxels that a tool would change
uniform vec4 marked_corner;
uniform vec4 marked_scale;   // 1 / size
uniform vec4 marked_color;

out vec4 color;

const int GLOWING = 1, GLASS = 2, WATER = 3, FOLIAGE = 4, METAL = 5, CUSTOM = 8, NATURAL = 16;

#ifdef FADING
// Of the thresholds 0 to 1, a tile that is fading in has those below its progress, and the tile it
// replaces has the rest. So each pixel belongs to exactly one of them.
bool is_faded_away() {
    float threshold = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    bool arrived = threshold < fade.x, left = threshold < fade.y;
    return fade.x < fade.y ? left && !arrived : left || !arrived;
}
#endif

// Patches tens of metres wide, so that a hillside is not one flat color from afar.
vec3 weathered(vec3 albedo, bool green) {
    vec2 patches = texture(noise, (place.xz + place.y * 0.5) / 16384.0).rg - 0.5;
    vec3 drying = green ? vec3(0.62, 0.16, -0.1) : vec3(0.08, 0.02, -0.06);
    return albedo * (1.0 + patches.x * 0.36 + patches.y * drying);
}

#ifdef TRANSLUCENT
vec4 with_reflection(vec4 base, bool water, float sky, float sunlit) {
    vec3 ray = normalize(place.xyz - eye.xyz), normal = side.xyz * (gl_FrontFacing ? 1.0 : -1.0);
    if (water) {
        vec2 drift = vec2(eye.w, -eye.w) / 180.0;
        vec2 ripple = texture(noise, place.xz / 1024.0 + drift).ba;
        ripple += texture(noise, place.zx / 4096.0 - drift * 0.5).ba;
        normal = normalize(normal + vec3(ripple.x - 1.0, 0.0, ripple.y - 1.0) * 0.22);
    }
    vec3 mirrored = reflect(ray, normal);
    float grazing = 1.0 - abs(dot(ray, normal));
    float mirror = (0.04 + 0.76 * grazing * grazing * grazing * grazing) * sky;
    float glint = pow(max(dot(mirrored, sun.xyz), 0.0), 300.0) * sunlit * sun_light.g;
    vec3 reflected = sky_color(vec3(mirrored.x, abs(mirrored.y) + 0.12, mirrored.z)) * 0.92;
    float alpha = mix(base.a, 1.0, min(mirror + glint, 1.0));
    return vec4(mix(base.rgb, reflected, mirror / alpha) + glint * sqrt(sun_light.rgb), alpha);
}
#endif

void main() {
    int style = int(paint.w), finish = style & 7;
    vec4 albedo = texture(atlas, texel_place.xyz, -0.9);  // sharper, so that voxels show on level ground
    if ((style & CUSTOM) != 0) albedo = vec4(paint.rgb, 0.4);
#ifdef FADING
    if (is_faded_away()) discard;
#endif
#if defined(CUTOUT) && VIEW != HOLES
    if (albedo.a < 0.5) discard;
#endif
    vec3 changed = weathered(albedo.rgb, finish == FOLIAGE);
    if (style >= NATURAL) albedo.rgb = changed;
#if VIEW == LEVELS
    albedo.rgb = paint.rgb;
#endif

    float sky, sunlit;
    vec3 light = light_here(sky, sunlit);
    if (finish == METAL) {
        vec3 mirrored = reflect(normalize(place.xyz - eye.xyz), facing.xyz);
        light += sun_light.rgb * sunlit * pow(max(dot(mirrored, sun.xyz), 0.0), 16.0);
    }
    color = vec4(albedo.rgb * (finish == GLOWING ? vec3(1.05) : exposed(light)), 1.0);

    float depth_m = max(sea_level.x - place.y, 0.0) * VOXEL_M * step(0.5, place.w);
    color.rgb = mix(deep_water(), color.rgb, exp2(-depth_m * vec3(0.9, 0.42, 0.36) * (1.0 - air.z * 0.8)));
#ifdef TRANSLUCENT
    color = with_reflection(vec4(color.rgb, albedo.a), finish == WATER, sky, sunlit);
#endif

    vec3 in_marks = (place.xyz - side.xyz * 0.25 - marked_corner.xyz) * marked_scale.xyz;
    if (all(lessThan(abs(in_marks - 0.5), vec3(0.5))) && finish != WATER) {
        float amount = textureLod(marked, in_marks.zyx, 0.0).r * marked_color.a;
        color.rgb = mix(color.rgb, marked_color.rgb, amount);
    }
#if VIEW == HOLES
    color = vec4(color.r, max(color.g, 0.1), color.b, 1.0);  // never magenta
#else
    color = mix(color, vec4(haze.rgb, 1.0), haze.a);
#endif
}
