#include "frame.glsl"

uniform sampler2D noise;

in vec3 place;
out vec4 color;

void main() {
    float disc = (1.0 - smoothstep(0.8, 1.0, length(place.xy))) * clamp(place.z * 60.0, 0.0, 1.0);
    float maria = smoothstep(0.42, 0.62, textureLod(noise, place.xy * 0.07 + 0.3, 0.0).r);
    vec3 moon = vec3(0.9, 0.93, 1.0) * (1.0 - 0.25 * maria) * (1.0 + 0.25 * lens.y);
    vec3 hue = sun_light.rgb / max(sun_light.r, 1e-3);
    vec3 day = mix(mix(hue, vec3(1.0, 0.98, 0.88), 0.75), sqrt(hue * (9.0 + 30.0 * sun_light.g)), lens.y);
    color = vec4(to_target(sun_light.b > sun_light.r ? moon : day), disc * (1.0 - 0.85 * air.z));
#if VIEW == HOLES
    discard;
#endif
}
