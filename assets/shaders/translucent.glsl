// Water and glass in the linear pipeline, where they can see what lies behind them.

#include "screen.glsl"

// What a surface does to the light from behind it.
struct Medium {
    vec3 passed;
    vec3 scattered;  // the light that it adds
    vec2 bend;       // how far aside in the picture it looks
};

vec2 pixel_spot() { return gl_FragCoord.xy / vec2(textureSize(scene_depth, 0)); }

vec3 rippled(vec3 place, vec3 normal) {
    vec2 drift = vec2(eye.w, -eye.w) / 180.0;
    vec2 slope = 0.9 * (texture(noise, place.xz / 256.0 + 2.5 * drift).ab - 0.5);
    slope += 0.8 * (texture(noise, place.zx / vec2(128.0, 64.0) - 6.0 * drift).ba - 0.5);
    slope += texture(noise, place.xz / 1024.0 + drift).ba + texture(noise, place.zx / 4096.0 - drift * 0.5).ba - 1.0;
    bool open_sea = abs(place.y - levels.x) < 2.0 && air.w > 0.0;
    return normalize(normal + vec3(slope.x, 0.0, slope.y) * (open_sea ? 0.1 : 0.04));
}

// How far it is from a point to what is drawn behind it.
float thickness_behind(vec3 place) {
    vec3 offset = place - eye.xyz;
    return max(depth_at(pixel_spot()) / dot(offset, gaze.xyz) - 1.0, 0.0) * length(offset);
}

Medium water_behind(Point point, Lighting light, float thickness) {
    float range = distance(point.place, eye.xyz);
    vec2 bend = point.normal.xz * float(point.normal.y > 0.7) * min(thickness, 30.0) * 1.2 / (range + 30.0);
    if (depth_at(pixel_spot() + bend) < dot(point.place - eye.xyz, gaze.xyz)) bend = vec2(0.0);
    // The sea's bed has been given the color of its depth already.
    bool sea_bed = abs(textureLod(scene_surface, pixel_spot(), 0.0).a - SEA_BED) < 0.1 && thickness < 0.5 * FARTHEST;
    vec3 passed = exp2(-(sea_bed ? 9.0 + min(thickness * 0.25, 14.0) : thickness + 9.0) * VOXEL_M * 2.0 * ABSORPTION);
    vec3 lit = (light.ambient + 0.3 * light.direct) / (sky_light.g + 0.3 * sun_light.g * sun.y + 0.01);
    return Medium(passed, (1.0 - passed) * as_result(deep_water()) * min(lit.g, 1.0), bend);
}

// `coat` is a color on the surface, such as foam, and how much that hides.
vec4 see_through(Point point, Lighting light, Medium medium, vec4 coat) {
    vec3 offset = point.place - eye.xyz, ray = normalize(offset), mirrored = reflect(ray, point.normal);
    // Ripples too fine to draw smear a reflection up and down.
    float smear = 0.1 * (dither(gl_FragCoord.yx) - 0.5) * (0.15 + abs(mirrored.y));
    if (point.finish == WATER && point.normal.y > 0.7) mirrored.y = abs(mirrored.y + smear);
    vec3 reflection = surroundings(mirrored, light) * lens.x;
#ifdef REFLECTIONS
    vec4 traced = trace_reflection(offset, mirrored);
    // Far ripples are smaller than a pixel, and mix the sky into what they show.
    if (point.finish == WATER) traced.a *= 1.0 - 0.28 * smoothstep(2000.0, 16000.0, length(offset));
    reflection = mix(reflection, traced.rgb, traced.a);
#endif
    float grazing = max(1.0 - abs(dot(ray, point.normal)), 0.0), head_on = point.finish == WATER ? 0.03 : 0.07;
    float mirror = head_on + (0.9 - head_on) * pow(grazing, 4.5);
    vec3 passed = medium.passed * (1.0 - mirror) * (1.0 - coat.a);
    vec3 added = mix(medium.scattered, reflection, mirror) + light.gloss * lens.x * (0.25 + mirror);
    // Foam stands up into a low sun.
    vec3 on_coat = light.ambient + light.direct / (point.finish == WATER ? clamp(2.0 * sun.y, 0.2, 1.0) : 1.0);
    added = mix(added, coat.rgb * coat.rgb * on_coat * lens.x, coat.a);
#if VIEW != HOLES
    vec4 haze = lit_haze(offset, light.sky);  // what is behind has its own
    added = mix(added, as_result(haze.rgb) * (1.0 - passed), haze.a);
#endif
    // Blending lets all colors through alike. The picture of what is behind makes up the rest.
    float alike = min(min(min(passed.r, passed.g), passed.b), 0.98);
    vec3 behind = textureLod(scene_color, pixel_spot(), 0.0).rgb;
    vec3 bent = textureLod(scene_color, pixel_spot() + medium.bend, 0.0).rgb;
    return vec4((added + max(passed * bent - alike * behind, -0.3 * alike * behind)) / (1.0 - alike), 1.0 - alike);
}
