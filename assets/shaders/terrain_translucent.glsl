// A pixel of glass or of still water, in the linear pipeline.

#include "shading.glsl"
#include "translucent.glsl"
#include "ripples.glsl"

out vec4 p3d_FragData[1];

// Lines of foam run in to the shore, and gather round whatever stands in the sea.
float shore_foam(Point point, float thickness) {
    vec3 offset = point.place - eye.xyz;
    float range = length(offset), depth = thickness * abs(offset.y) / range;
    vec4 froth = texture(noise, point.place.xz / 256.0 + eye.w / 200.0);
    float wave = sin(depth * 0.9 + eye.w * 1.3 + 14.0 * texture(noise, point.place.xz / 2048.0).g);
    float bubbles = (hash(mod(floor(point.place.xzx), 512.0)).x - 0.5) / (1.0 + range / 400.0);
    float lace = 0.75 - 4.5 * abs(froth.b - 0.5) + 1.6 * (froth.r - 0.5) + 0.9 * bubbles;
    float foam = exp2(-depth / 0.9) * 0.75 + (0.25 + 0.45 * wave) * exp2(-depth / 7.0) + 0.42 * lace - 0.3;
    bool sea = abs(point.place.y - levels.x) < 2.0 && air.w > 0.0;
    return 0.7 * smoothstep(0.35, 0.8, foam) * float(sea) * (1.0 - smoothstep(7.0, 14.0, depth)) / (1.0 + range / 5000.0);
}

vec4 pixel_of(vec4 texel) {
    Point point = point_of(place.xyz, normalize(normal.xyz), paint.rgb, uint(traits.x));
    point.guessed_sky = paint.w;
    point.cell = exp2(traits.z);
    bool level = point.normal.y > 0.7;
    point.normal = faceforward(point.normal, point.place - eye.xyz, point.normal);
    bool from_inside = dot(point.normal, normal.xyz) < 0.0;
    if (point.finish == WATER && level && !from_inside) point.normal = rippled(point.place, point.normal);
    float white_water = 0.0, surf = 1.0;
#ifdef RIVERS
    vec4 ripples = river_ripples(noise, point.place.xz, river.xy);
    float rush = rush_of(river.xy), flowing = min(length(river.xy) / CURRENT_STEP, 1.0);
    // The steps of a fall are lit as the one slope that they make.
    vec3 sloping = vec3(0.0, 1.0, 0.0) + vec3(river.x, 0.0, river.y) * 0.2 * rush;
    point.normal = mix(point.normal, sloping, flowing * float(!from_inside));
    point.normal = normalize(point.normal + vec3(ripples.b, 0.0, ripples.a) * (0.3 * flowing + rush));
    white_water = river_foam(ripples, river.xy);
    surf -= river.z;
#endif
    Lighting light = light_at(point);
    Medium medium;
    vec4 coat;
    if (point.finish == WATER) {
        float thickness = thickness_behind(point.place);
        medium = water_behind(point, light, from_inside ? 0.0 : level ? thickness : min(thickness, 25.0));
        coat = vec4(0.95, 0.97, 1.0, max(white_water, level ? surf * shore_foam(point, thickness) : 0.0));
    } else {
        coat = mix(texel, vec4(point.color, 0.92), texel_place.w);
        medium = Medium(mix(vec3(1.0), coat.rgb * coat.rgb, coat.a), vec3(0.0), vec2(0.0));
        coat.a *= 0.22 * coat.a;
    }
    return see_through(point, light, medium, coat);
}
