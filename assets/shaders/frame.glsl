// What every shader may know about the frame. The scene is measured in voxels, from an origin
// that follows the camera. Light is linear. A color is in display space: the square root of that.

const float VOXEL_M = 0.02, TAU = 6.2831853;

uniform vec4 eye;         // xyz; w: seconds
uniform vec4 gaze;        // xyz; w: the headlamp's strength
uniform vec4 lens;        // x: exposure; y: 1 if the target is linear; z: varies noise; w: a pixel's angle
uniform vec4 sun;         // xyz: towards the sun, or by night the moon; w: daylight, 0 to 1
uniform vec4 sun_light;
uniform vec4 sky_light;   // w: how thick the morning mist is
uniform vec4 zenith;
uniform vec4 horizon;
uniform vec4 glow;        // the sky around a low sun; w: its strength
uniform vec4 air;         // x: view distance, y: haze per voxel, z: 1 under water, w: 1 if there is a sea
uniform vec4 levels;      // the heights in the scene of x: the sea; y: the water that the eye is in or just over
uniform vec4 eye_light;   // rgb: lamplight that has bounced around the eye's room; w: the root of its sky light
uniform vec4 effects;     // each 0 or 1. x: wind; y: voxel edges; z: cloud shadows; w: sun shadows
uniform vec4 backdrop;    // x: how far the land beyond the view distance reaches, or 0; y: how clearly it shows

// OUTDOORS promises an eye under the open sky, in air, and no light but the sky's and the sun's.
// Software OpenGL runs both sides of every branch, so what cannot happen is better left out.
#ifdef OUTDOORS
#define UNDER_WATER false
#else
#define UNDER_WATER (air.z > 0.5)
#endif

// A color as the frame's target holds it.
vec3 to_target(vec3 color) { return mix(color, color * color, lens.y); }

// The same for one that is seen in daylight, and so brightens as the eye gets used to the dark.
vec3 exposed(vec3 color) { return to_target(color * sqrt(lens.x)); }

// An even scatter from 0 to 1 over neighbouring pixels, and over successive frames.
float dither(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + lens.z);
}

vec3 hash(vec3 cell) {
    vec3 mixed = fract(cell * vec3(0.1031, 0.1030, 0.0973));
    mixed += dot(mixed, mixed.yxz + 33.33);
    return fract((mixed.xxy + mixed.yxx) * mixed.zyx);
}

vec3 sky_color(vec3 direction) {
    float up = 1.0 - clamp(direction.y, 0.0, 1.0);
    float low = up * up * up;
    float sunward = 0.5 + 0.5 * dot(direction, sun.xyz);
    sunward *= sunward * sunward;
    vec3 plain = mix(zenith.rgb, horizon.rgb, low);
    // A low sun's glow keeps to the horizon, and is yellower at its heart.
    float heart = sunward * sunward;
    heart *= heart * heart * low * low;
    return mix(plain, glow.rgb, glow.w * sunward * (0.06 + 0.94 * low * low)) + vec3(0.03, 0.16, 0.08) * heart * heart * glow.w * glow.w;
}

vec3 deep_water() {
    return vec3(0.07, 0.27, 0.36) * sqrt(sky_light.g * 1.6 + sun_light.g * 0.25);
}

// What distance looks like from under water.
vec3 murk() { return deep_water() * vec3(1.9, 1.6, 1.4) * max(eye_light.w, 0.12); }

// The color that distance adds to a point, and how much of it.
vec4 haze_at(vec3 offset) {
    float range = length(offset);
    if (UNDER_WATER) {
        float submerged = offset.y > levels.y - eye.y ? (levels.y - eye.y) / offset.y : 1.0;
        return vec4(murk(), 1.0 - 0.9 * exp2(-range * submerged * VOXEL_M * (0.22 + 0.12 * lens.y)));
    }
    float edge = smoothstep(0.7, 0.98, length(offset.xz) / max(air.x, backdrop.x));
    // Mist lies low, and thins out over some 60 m.
    float mist = sky_light.w * exp2(-max(eye.y + 0.5 * offset.y - levels.x, 0.0) / 3000.0);
    // Over the backdrop the air is clearer, or nothing would be left of the mountains.
    float beyond = backdrop.x > 0.0 ? max(range - 1.5 * air.x, 0.0) : 0.0;
    float haze = 1.0 - exp2((0.45 * beyond - range) * (air.y + mist / 60000.0));
    haze = max(haze, edge);
    // Near a low sun, land stands dark against the sky that lies behind it.
    haze *= mix(1.0 - 0.4 * glow.w * glow.w, 1.0, edge);
    return vec4(sky_color(offset / range), mix(haze, haze * (0.62 + 0.38 * haze), lens.y));
}
