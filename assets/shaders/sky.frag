#include "frame.glsl"

uniform sampler2D clouds;  // r: how much they cover; g: how thick they are
uniform vec4 thin_cloud, thick_cloud;

flat in vec4 abyss;
in vec3 direction;
in vec3 clear_sky;
in vec3 cloud_place;
in float sea_nearness;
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
    // Where the sea's bed is beyond the view distance, deep water shows through in its place.
    vec3 sky = mix(clear_sky, abyss.rgb, smoothstep(1.02, 1.43, sea_nearness) * abyss.a);
#ifdef NIGHT
    sky += stars() * cloud_place.z;
#endif
    vec2 cloud = texture(clouds, cloud_place.xy).rg;
    color = vec4(mix(sky, mix(thin_cloud.rgb, thick_cloud.rgb, cloud.g), cloud.r * cloud_place.z), 1.0);
#endif
}
