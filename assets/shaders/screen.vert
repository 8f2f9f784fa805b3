// For a pass over the whole picture.
in vec4 p3d_Vertex;
out vec2 spot;  // from 0 to 1

void main() {
    gl_Position = vec4(p3d_Vertex.xy, 0.0, 1.0);
    spot = 0.5 + 0.5 * p3d_Vertex.xy;
}
