/* Grains that fall through a funnel. A grain is 1 across, as is a cell of the grid, so it can touch
   only those in the nine cells around it. */

#define SIDE 64
#define STEP 0.01f
#define GRAVITY 6.0f
#define STIFFNESS 900.0f
#define DRAG 0.995f

typedef struct {
    float x, y, vx, vy;
    /** The layer that it started in. */
    uint layer;
} Grain;

bool is_inside(Grain g) {
    return g.x >= 0 && g.x < SIDE && g.y >= 0 && g.y < SIDE;
}

float energy_of(Grain g) {
    return (g.vx * g.vx + g.vy * g.vy) / 2;
}

float add(float a, float b) {
    return a + b;
}

kernel void find_cells(global const Grain *grains, global uint *cells, global uint *counts) {
    size_t i = get_global_id(0);
    cells[i] = (uint)grains[i].y * SIDE + (uint)grains[i].x;
    atomic_inc(&counts[cells[i]]);
}

static float2 push_of_walls(float2 at) {
    float2 sides = (float2)(fmax(1 - at.x, 0.0f) - fmax(at.x - (SIDE - 1), 0.0f), 0);
    float from_middle = at.x - SIDE / 2, depth = 8 + fabs(from_middle) / 2 - at.y;
    bool on_funnel = fabs(from_middle) > 4 && depth > 0 && depth < 2;
    return on_funnel ? sides + depth * (float2)(from_middle > 0 ? -0.4f : 0.4f, 0.8f) : sides;
}

/** `grains` are sorted by cell, and `starts` has the first of each cell, and then their number. */
kernel void advance(global const Grain *grains, global const uint *starts, global Grain *moved) {
    Grain g = grains[get_global_id(0)];
    float2 at = (float2)(g.x, g.y), push = push_of_walls(at);
    int left = max((int)g.x - 1, 0), right = min((int)g.x + 2, SIDE);
    for (int row = max((int)g.y - 1, 0); row < min((int)g.y + 2, SIDE); row++) {
        for (uint k = starts[row * SIDE + left]; k < starts[row * SIDE + right]; k++) {
            float2 apart = at - (float2)(grains[k].x, grains[k].y);
            float gap = length(apart);
            if (gap > 0 && gap < 1) push += apart * (1 - gap) / gap;
        }
    }
    g.vx = DRAG * g.vx + STEP * STIFFNESS * push.x;
    g.vy = DRAG * g.vy + STEP * (STIFFNESS * push.y - GRAVITY);
    g.x += STEP * g.vx;
    g.y += STEP * g.vy;
    moved[get_global_id(0)] = g;
}
