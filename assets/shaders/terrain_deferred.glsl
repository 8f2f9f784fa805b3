// A pixel of opaque terrain in the linear pipeline. It is only recorded here, and pass_light.frag
// lights it: most triangles are smaller than the block of pixels that a shader is run for.

#include "g_buffer.glsl"

out vec4 p3d_FragData[3];

vec4 pixel_of(vec4 texel) {
    uint finish = uint(traits.x);
    p3d_FragData[1] = vec4(0.5 + 0.5 * normalize(normal.xyz), finish == METAL ? MIRROR : place.w > 0.0 ? SEA_BED : PLAIN);
    p3d_FragData[2] = packed_traits(Traits(finish, traits.y > 0.5, uint(traits.w), uint(traits.z), paint.w, normal.w, highlighting()));
    return vec4(paint.rgb * mix(texel.rgb, vec3(1.0), texel_place.w), clamp(place.w, -60000.0, 60000.0));
}
