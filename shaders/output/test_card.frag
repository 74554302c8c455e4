#version 450
// What projectors are lined up by: square cells on an even grey that shows a bad blend, circles,
// the diagonals, colour bars above the centre and steps of grey below it.
layout(location = 0) uniform vec2 size;
out vec4 color;

// How much of this pixel a line covers, whose middle is so many pixels away.
float covered(float away, float weight) {
    return clamp(0.5 * weight * max(size.y / 540.0, 1.0) + 0.5 - abs(away), 0.0, 1.0);
}

void main() {
    float cell = size.y / 12.0;
    vec2 p = gl_FragCoord.xy - 0.5 * size, cells = p / cell;
    vec3 c = vec3(0.4);
    vec2 toGrid = (cells - round(cells)) * cell;
    c = mix(c, vec3(0.85), max(covered(toGrid.x, 1.0), covered(toGrid.y, 1.0)));
    c = mix(c, vec3(0.1), covered(dot(abs(p), normalize(vec2(size.y, -size.x))), 1.0));

    int bar = int(floor(cells.x + 4.0));
    if (bar >= 0 && bar < 8 && abs(abs(cells.y) - 1.5) < 0.5) {
        c = cells.y > 0.0 ? vec3(1 - (bar >> 1 & 1), 1 - (bar >> 2), 1 - (bar & 1)) : vec3(bar / 7.0);
    }
    vec2 corner = abs(p) - (0.5 * size - 1.5 * cell);
    float circles = covered(min(abs(length(p) - 5.0 * cell), abs(length(corner) - cell)), 2.0);
    c = mix(c, vec3(1), max(circles, max(covered(p.x, 2.0), covered(p.y, 2.0))));
    // A disc in the top left corner shows a mirrored or inverted projector.
    if (p.x < 0.0 && p.y > 0.0) c = mix(c, vec3(1, 0.2, 0.2), clamp(0.6 * cell - length(corner), 0.0, 1.0));
    color = vec4(c, 1);
}
