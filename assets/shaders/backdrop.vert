// The land beyond the view distance, lit and hazed as the terrain is at `low`.
#define VERTEX_LIT
#define FAR
#define OUTDOORS
#include "frame.glsl"
#include "finishes.glsl"
#include "point.glsl"
#include "shading.glsl"

uniform mat4 p3d_ModelMatrix, p3d_ViewProjectionMatrix;
uniform vec4 backdrop_water;  // the average texel of water

in vec4 place;
in vec4 facing;  // w: the depth of its water, in metres
in vec4 paint;   // w: the share of woods
out vec3 tint;

void main() {
    vec3 offset = place.xyz + p3d_ModelMatrix[3].xyz - eye.xyz, ray = normalize(offset);
    // It is drawn farther off than it is, along the same ray, so that all terrain is in front of it.
    float farther = 1.0 + 2.0 * air.x / max(length(offset.xz), 0.3 * air.x);
    gl_Position = p3d_ViewProjectionMatrix * vec4(eye.xyz + offset * farther, 1.0);
    gl_Position.z = min(gl_Position.z, gl_Position.w * 0.999999);

    vec3 normal = facing.w > 0.0 ? vec3(0.0, 1.0, 0.0) : facing.xyz;
    Point point = point_of(eye.xyz + offset, normal, paint.rgb, MATTE);
    vec3 light = ambient_at(point, vec3(1.0, 0.0, 0.0), 0.0) + sun_light.rgb * max(dot(normal, sun.xyz), 0.0);
    vec3 color = paint.rgb * toned(light * mix(0.9, 0.62, paint.w) * lens.x);  // trees shade each other
    if (facing.w > 0.0) {
        color = mix(as_result(deep_water()), color, exp2(-facing.w * ABSORPTION));
        // The surface is as in shade_with. It comes in only where the terrain's own gives out.
        float mirror = 0.04 + 0.76 * pow(max(1.0 - abs(ray.y), 0.0), 4.0);
        vec3 sky = sky_color(vec3(ray.x, abs(ray.y) + 0.12, ray.z)) * 0.92;
        vec3 surface = mix(backdrop_water.rgb * toned(light * lens.x), sky, mirror / mix(0.4, 1.0, mirror));
        color = mix(color, surface, mix(backdrop_water.a, 1.0, mirror) * smoothstep(0.6, 1.3, length(offset.xz) / air.x));
    }
    vec4 haze = haze_at(offset);
    tint = mix(color, as_result(haze.rgb), mix(1.0, haze.a, backdrop.y));
}
