#include "frame.glsl"

uniform sampler2DArray atlas;
uniform float opacity;

in vec3 seen;  // from the eye
in vec3 texel_place;
flat in vec4 paint;
flat in float shade;
out vec4 color;

void main() {
    vec3 albedo = mix(texture(atlas, texel_place).rgb, paint.rgb, paint.a);
    float far = smoothstep(50.0, 200.0, length(seen));  // close up it would fill the view
    color = vec4(to_target(albedo * shade + 0.12), opacity * (0.4 + 0.6 * far));
}
