// From linear light to the display.
#include "frame.glsl"

uniform sampler2D source, bloom;

in vec2 spot;
out vec4 color;

// Up to KNEE it changes nothing, so a color in daylight is shown as it was chosen.
vec3 shoulder(vec3 light) {
    const float KNEE = 0.68;
    vec3 over = max(light - KNEE, 0.0) / (1.0 - KNEE);
    return min(light, KNEE) + (1.0 - KNEE) * over / (1.0 + over);
}

// What is a little too bright keeps its hue. What is far too bright fills one channel after
// another, as on film, so that a flame or the sun goes through yellow to white and not through pink.
vec3 tone_curve(vec3 light) {
    float peak = max(max(light.r, light.g), max(light.b, 1e-6));
    return mix(light / peak * shoulder(vec3(peak)), shoulder(light + dot(light, vec3(0.0, 0.2, 0.02))), 0.85 * smoothstep(0.8, 2.6, peak));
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
    float dimness = (1.0 - sun.w) / (1.0 + 300.0 * dot(light.rg, light.rg) + 60.0 * eye_light.r);
    light = mix(light, grey * vec3(0.55, 1.05, 2.3), 0.45 * dimness);
#if VIEW == HOLES
    color = vec4(sqrt(light), 1.0);
#else
    color = vec4(sqrt(tone_curve(light)) + (dither(gl_FragCoord.xy) - 0.5) / 255.0, 1.0);
#endif
}
