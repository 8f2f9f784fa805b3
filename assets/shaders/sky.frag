#include "frame.glsl"

uniform sampler2D noise;

in vec3 ray;
out vec4 color;

float stars(vec3 direction) {
    vec3 square = floor(direction * 220.0);
    vec3 mixed = fract(square * vec3(0.1031, 0.1030, 0.0973));
    mixed += dot(mixed, mixed.yxz + 33.33);
    float luck = fract((mixed.x + mixed.y) * mixed.z);
    float middle = smoothstep(0.6, 0.1, length(direction * 220.0 - square - 0.5));
    return smoothstep(0.992, 1.0, luck) * middle;
}

vec3 with_clouds(vec3 sky, vec3 direction) {
    vec2 place = direction.xz / (abs(direction.y) + 0.12) * 0.085 + vec2(eye.w / 2400.0, 0.3);
    vec4 puffs = texture(noise, place);
    float density = puffs.g + (texture(noise, place * 3.0).r - 0.5) * 0.42;
    float cover = smoothstep(0.55, 0.74, density) * smoothstep(0.05, 0.3, direction.y);
    vec3 lit = min(sqrt(sky_light.rgb * 0.9 + sun_light.rgb * 0.55), 1.0);
    vec3 cloud = mix(lit, mix(lit, horizon.rgb, 0.6) * 0.88, smoothstep(0.68, 0.95, density));
    return mix(sky, cloud, cover * 0.92);
}

void main() {
#if VIEW == HOLES
    color = vec4(1.0, 0.0, 1.0, 1.0);
#else
    vec3 direction = normalize(ray);
    vec3 sky = sky_color(direction);
    float above = smoothstep(-0.01, 0.03, direction.y), off_sun = distance(direction, sun.xyz);
    float disc = smoothstep(0.022, 0.018, off_sun) + sun.w * 0.3 / (1.0 + off_sun * off_sun * 160.0);
    sky += above * disc * (0.25 + sqrt(sun_light.rgb));
    if (sun.w < 0.5) sky += stars(direction) * (1.0 - 2.0 * sun.w) * smoothstep(0.05, 0.3, direction.y);
    color = vec4(air.z > 0.5 ? deep_water() : with_clouds(sky, direction), 1.0);
#endif
}
