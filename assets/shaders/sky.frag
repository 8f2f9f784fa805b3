#include "frame.glsl"

uniform sampler2D clouds;  // r: how much they cover; g: how thick they are
uniform sampler2D noise;
uniform vec4 thin_cloud, thick_cloud;

flat in vec4 abyss;
in vec3 direction;
in vec3 clear_sky;
#ifdef DETAILED
in vec3 cloud_glow;
#endif
in vec3 cloud_place;
in float sea_nearness;
out vec4 color;

#ifdef NIGHT
float stars() {
    vec3 square = floor(direction * 220.0);
    float middle = 1.0 - smoothstep(0.1, 0.6, length(direction * 220.0 - square - 0.5));
    return smoothstep(0.992, 1.0, hash(square).x) * middle * max(1.0 - 2.0 * sun.w, 0.0);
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
    vec2 cloud = textureLod(clouds, cloud_place.xy, 0.0).rg;
    vec3 lit = mix(thin_cloud.rgb, thick_cloud.rgb, cloud.g);
#ifdef DETAILED
    // The side that faces the sun is the brighter, and fine noise frays the edges.
    float sunward = cloud.g + cloud.r - dot(texture(clouds, cloud_place.xy + sun.xz * 0.006).rg, vec2(1.0));
    lit *= 1.0 + 0.22 * clamp(sunward, -0.8, 0.6);
    cloud.r = clamp(cloud.r + (texture(noise, cloud_place.xy * 7.0).r - 0.5) * 4.0 * cloud.r * (1.0 - cloud.r), 0.0, 1.0);
    lit += cloud_glow * (1.0 - 0.8 * cloud.g) * (1.0 - lit);
#endif
    color = vec4(exposed(mix(sky, lit, cloud.r * cloud_place.z)), 1.0);
#endif
}
