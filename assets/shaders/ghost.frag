#include "frame.glsl"

uniform sampler2DArray atlas;
uniform float opacity;

in vec3 texel_place;
flat in vec4 paint;
flat in float shade;
out vec4 color;

void main() {
    vec3 albedo = mix(texture(atlas, texel_place).rgb, paint.rgb, paint.a);
    color = vec4(to_target(albedo * shade + 0.12), opacity);
}
