#include "frame.glsl"

in vec3 place;
out vec4 color;

void main() {
    float disc = (1.0 - smoothstep(0.75, 1.0, length(place.xy))) * clamp(place.z * 60.0, 0.0, 1.0);
    color = vec4(mix(vec3(0.85, 0.9, 1.0), vec3(1.0, 0.98, 0.88), sun.w), disc * (1.0 - 0.85 * air.z));
#if VIEW == HOLES
    discard;
#endif
}
