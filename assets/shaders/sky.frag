#include "frame.glsl"

uniform sampler2D clouds;  // r: how much they cover; g: how thick they are

in vec3 direction;
in vec3 clear_sky;
in vec3 cloud_place;
out vec4 color;

#ifdef NIGHT
float stars() {
    vec3 square = floor(direction * 220.0);
    vec3 mixed = fract(square * vec3(0.1031, 0.1030, 0.0973));
    mixed += dot(mixed, mixed.yxz + 33.33);
    float luck = fract((mixed.x + mixed.y) * mixed.z);
    float middle = 1.0 - smoothstep(0.1, 0.6, length(direction * 220.0 - square - 0.5));
    return smoothstep(0.992, 1.0, luck) * middle * max(1.0 - 2.0 * sun.w, 0.0);
}
#endif

void main() {
#if VIEW == HOLES
    color = vec4(1.0, 0.0, 1.0, 1.0);
#else
    vec3 off_sun = direction - sun.xyz;
    float disc = clamp((0.00048 - dot(off_sun, off_sun)) * 6000.0, 0.0, 1.0);
    vec3 sky = clear_sky + disc * clamp(direction.y * 40.0, 0.0, 0.8 - air.z * 0.7);
#ifdef NIGHT
    sky += stars() * cloud_place.z;
#endif
    vec2 cloud = texture(clouds, cloud_place.xy).rg;
    vec3 lit = min(sqrt(sky_light.rgb * 0.9 + sun_light.rgb * 0.55), 1.0);
    color = vec4(mix(sky, mix(lit, horizon.rgb * 0.9, cloud.g * 0.6), cloud.r * cloud_place.z), 1.0);
#endif
}
