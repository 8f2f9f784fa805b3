// What every shader may know about the frame. The scene is measured in voxels, from an origin
// that follows the camera. Colors are in display (gamma) space, and light is linear.

const float VOXEL_M = 0.02;

uniform vec4 eye;         // xyz; w: seconds
uniform vec4 gaze;        // xyz; w: the headlamp's strength
uniform vec4 sun;         // xyz: towards the sun, or by night the moon; w: daylight, 0 to 1
uniform vec4 sun_light;
uniform vec4 sky_light;
uniform vec4 zenith;
uniform vec4 horizon;
uniform vec4 glow;        // the sky around a low sun; w: its strength
uniform vec4 air;         // x: view distance, y: haze per voxel, z: 1 under water, w: 1 if there is a sea
uniform vec4 sea_level;   // x: its height in the scene

vec3 sky_color(vec3 direction) {
    float up = 1.0 - clamp(direction.y, 0.0, 1.0);
    float low = up * up * up;
    float sunward = 0.5 + 0.5 * dot(direction, sun.xyz);
    sunward *= sunward * sunward;
    return mix(mix(zenith.rgb, horizon.rgb, low), glow.rgb, glow.w * sunward * (0.25 + 0.75 * low));
}

vec3 deep_water() {
    return vec3(0.07, 0.27, 0.36) * sqrt(sky_light.g * 1.6 + sun_light.g * 0.25);
}

// The color that distance adds to a point, and how much of it.
vec4 haze_at(vec3 offset) {
    float range = length(offset);
    if (air.z > 0.5) return vec4(deep_water(), 1.0 - 0.8 * exp2(-range * VOXEL_M * 0.16));
    float edge = smoothstep(0.7, 0.98, length(offset.xz) / air.x);
    return vec4(sky_color(offset / range), max(1.0 - exp2(-range * air.y), edge));
}
