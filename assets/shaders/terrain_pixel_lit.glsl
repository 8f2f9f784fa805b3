// A pixel of terrain in the linear pipeline.

#include "shading.glsl"
#ifdef TRANSLUCENT
#include "translucent.glsl"
out vec4 p3d_FragData[1];
#else
out vec4 p3d_FragData[2];  // scene_color and scene_surface of screen.glsl
#endif

// Up close each voxel has slightly rounded edges and a tilt of its own, and more so in the ground.
void roughen(inout Point point) {
#ifndef PIECE
    float pixel = distance(point.place, eye.xyz) * lens.w;  // in voxels
    vec3 in_face = vec3(notEqual(vec3(traits.w), vec3(0.0, 1.0, 2.0)));
    float shows = effects.y * float(traits.w < 3.0 && point.cell == 1.0) * (1.0 - smoothstep(0.35, 1.0, pixel));
    vec3 within = fract(point.place) - 0.5;
    vec3 edge = smoothstep(0.36 - 0.5 * pixel, 0.5, abs(within)) * in_face * (1.0 - smoothstep(0.1, 0.35, pixel));
    vec3 own = hash(mod(floor(point.place + 0.5 * (1.0 - in_face)), 512.0)) - 0.5;
    float crumbly = point.natural ? (point.normal.y > 0.93 ? 0.4 : 1.0) : 0.1;
    point.normal = normalize(point.normal + shows * (0.15 * edge * sign(within) + 0.55 * crumbly * own));
    point.color *= 1.0 + shows * (0.14 * crumbly * own.x - 0.018 * max(max(edge.x, edge.y), edge.z));
#endif
}

#ifdef TRANSLUCENT
// Lines of foam run in to the shore, and gather round whatever stands in the sea.
float shore_foam(Point point, float thickness) {
    vec3 offset = point.place - eye.xyz;
    float range = length(offset), depth = thickness * abs(offset.y) / range;
    vec4 froth = texture(noise, point.place.xz / 256.0 + eye.w / 200.0);
    float wave = sin(depth * 0.9 + eye.w * 1.3 + 14.0 * texture(noise, point.place.xz / 2048.0).g);
    float lace = 1.0 - 9.0 * abs(froth.b - 0.5) + 1.2 * (froth.r - 0.5);
    float foam = exp2(-depth / 0.9) * 0.75 + (0.25 + 0.45 * wave) * exp2(-depth / 7.0) + 0.42 * lace - 0.3;
    bool sea = abs(point.place.y - levels.x) < 2.0 && air.w > 0.0;
    return 0.7 * smoothstep(0.35, 0.8, foam) * float(sea) * smoothstep(14.0, 7.0, depth) / (1.0 + range / 5000.0);
}

vec4 translucent_pixel(Point point, vec4 texel) {
    bool level = point.normal.y > 0.7;
    point.normal = faceforward(point.normal, point.place - eye.xyz, point.normal);
    bool from_inside = dot(point.normal, normal.xyz) < 0.0;
    if (point.finish == WATER && level && !from_inside) point.normal = rippled(point.place, point.normal);
    Lighting light = light_at(point);
    Medium medium;
    vec4 coat;
    if (point.finish == WATER) {
        float thickness = thickness_behind(point.place);
        medium = water_behind(point, light, from_inside ? 0.0 : level ? thickness : min(thickness, 25.0));
        coat = vec4(0.95, 0.97, 1.0, level ? shore_foam(point, thickness) : 0.0);
    } else {
        coat = mix(texel, vec4(point.color, 0.92), texel_place.w);
        medium = Medium(mix(vec3(1.0), coat.rgb * coat.rgb, coat.a), vec3(0.0), vec2(0.0));
        coat.a *= 0.22 * coat.a;
    }
    return see_through(point, light, medium, coat);
}
#endif

vec4 lit_pixel(vec4 texel) {
    Point point = Point(
        place.xyz, normalize(normal.xyz), paint.rgb, normal.w, place.w, paint.w, traits.z,
        uint(traits.x), traits.y > 0.5);
#ifdef TRANSLUCENT
    return translucent_pixel(point, texel);
#else
    p3d_FragData[1] = vec4(0.5 + 0.5 * point.normal, point.finish == METAL ? MIRROR : point.sea_depth > 0.0 ? SEA_BED : PLAIN);
    roughen(point);
    Lighting light = light_at(point);
    vec3 shown, own = mix(texel.rgb * texel.rgb, vec3(1.0), texel_place.w);
    Shade shade = shade_with(point, light, shown);
    vec3 color = own * shade.tint + shade.added;
    // Corners are shaded a little even in direct light, which makes up for their lack of bounce.
    float ambient = dot(light.ambient, vec3(1.0)), direct = dot(light.direct, vec3(1.0));
    float occludable = (ambient + 0.45 * direct) / (ambient + direct) * float(point.finish != GLOWING);
    return vec4(color, occludable * dot(own * shade.tint, vec3(1.0)) / (dot(color, vec3(1.0)) + 1e-6));
#endif
}
