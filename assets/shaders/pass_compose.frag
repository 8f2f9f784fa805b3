// Copies what is opaque, with its depth, so that the rest can be blended over it. Metal gets its
// reflections here, now that there is a picture to reflect.
#include "frame.glsl"
#include "screen.glsl"
#include "finishes.glsl"

in vec2 spot;
out vec4 color;

void main() {
    color = vec4(texelFetch(scene_color, ivec2(gl_FragCoord.xy), 0).rgb, 1.0);
    gl_FragDepth = textureLod(scene_depth, spot, 0.0).r;
#ifdef REFLECTIONS
    vec4 surface = textureLod(scene_surface, spot, 0.0);
    float depth = depth_at(spot);
    if (surface.a > 0.5 * (SEA_BED + MIRROR) && !is_sky(depth)) {
        vec3 offset = ray_through(spot) * depth, normal = normalize(surface.xyz - 0.5);
        vec4 traced = trace_reflection(offset + normal * 0.5, reflect(normalize(offset), normal));
        color.rgb = mix(color.rgb, traced.rgb * 0.6, 0.6 * traced.a);
    }
#endif
}
