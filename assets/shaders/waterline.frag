// The water's surface from below, and the line where it crosses the lens.
#include "frame.glsl"
#include "screen.glsl"

uniform sampler2D noise;

in vec2 spot;
out vec4 color;

void main() {
    vec3 ray = ray_through(spot), way = normalize(ray);
    float lapping = 0.1 * sin(spot.x * 7.0 + eye.w * 1.7) + 0.05 * sin(spot.x * 17.0 - eye.w * 2.6);
    float under = levels.y + lapping - (eye.y + ray.y * NEAR);  // where this ray leaves the lens
    // Just under the surface the ripples would be too large to see, so they are put farther off.
    // They are looked up before any branch, which would leave their mipmap undefined.
    vec2 place = eye.xz + ray.xz * max(levels.y - eye.y, 14.0) / max(ray.y, 1e-4), drift = vec2(eye.w, -eye.w) / 120.0;
    vec2 slope = texture(noise, place / 256.0 + 2.0 * drift).ab + texture(noise, place.yx / 1024.0 - drift).ba - 1.0;
    if (under < -0.1) discard;
    vec3 deep = murk();
    color = vec4(deep, UNDER_WATER ? 0.0 : 0.3);
    float depth = NEAR;
    if (ray.y > 0.0 && UNDER_WATER) {
        depth = max((levels.y - eye.y) / ray.y, NEAR);
        // The sky shows only through a window overhead. Beyond it, the surface mirrors the deep.
        float steepness = way.y + 0.55 * dot(slope, way.xz) * smoothstep(0.0, 0.2, way.y);
        float window = smoothstep(0.6, 0.72, steepness);
        vec3 mirror = deep * (1.0 + vec3(1.5, 0.75, 0.55) * max(0.25 + 1.2 * steepness + 1.1 * slope.x * sqrt(way.y), 0.0));
        float haze = haze_at(ray * depth).a;
        color = vec4(mix(mirror, deep, haze), mix(1.0 - 0.8 * window, 1.0, haze));
    }
    // The meniscus is bright along its top and dark beneath.
    float meniscus = 1.0 - smoothstep(0.0, 0.1, abs(under));
    color = mix(color * vec4(1.0, 1.0, 1.0, step(0.0, under)), vec4(deep * (1.4 - 8.0 * under), 0.85), meniscus);
    color.rgb = exposed(color.rgb);
    gl_FragDepth = meniscus > 0.0 ? 0.0 : stored_depth(depth);
}
