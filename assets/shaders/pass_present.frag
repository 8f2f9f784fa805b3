// From linear light to the display.
#include "frame.glsl"

uniform sampler2D source, bloom;

in vec2 spot;
out vec4 color;

// Up to KNEE it changes nothing, so a color in daylight is shown as it was chosen. Above that it
// keeps the hue, and only the brightest lights fade to white.
vec3 tone_curve(vec3 light) {
    const float KNEE = 0.68;
    float peak = max(max(light.r, light.g), light.b), over = max(peak - KNEE, 0.0) / (1.0 - KNEE);
    float shown = min(peak, KNEE) + (1.0 - KNEE) * over / (1.0 + over);
    float whiteness = max(peak - 1.3, 0.0) / (peak + 6.0);
    return mix(light / max(peak, 1e-6), vec3(1.0), whiteness) * shown;
}

void main() {
    vec3 light = max(texelFetch(source, ivec2(spot * vec2(textureSize(source, 0))), 0).rgb, 0.0);
#ifdef ANTI_ALIASING  // which softens the picture
    vec2 aside = 0.6 / vec2(textureSize(source, 0));
    float around = dot(textureLod(source, spot + aside, 0.0) + textureLod(source, spot - aside, 0.0), vec4(0.5, 0.5, 0.5, 0.0));
    light *= clamp(1.45 - 0.45 * around / (dot(light, vec3(1.0)) + 1e-5), 0.8, 1.25);
#endif
#ifdef BLOOM
    light += 0.32 * textureLod(bloom, spot, 0.0).rgb;
#endif
    // In dim light at night the eye sees little color, and what it sees is bluish.
    float grey = dot(light, vec3(0.25, 0.55, 0.2));
    light = mix(light, grey * vec3(0.55, 1.05, 2.3), 0.45 * (1.0 - sun.w) / (1.0 + 300.0 * light.r * light.r + 300.0 * light.g * light.g));
#if VIEW == HOLES
    color = vec4(sqrt(light), 1.0);
#else
    color = vec4(sqrt(tone_curve(light)) + (dither(gl_FragCoord.xy) - 0.5) / 255.0, 1.0);
#endif
}
