// Blocks: on PoCL, one work-item traces many tiles, so that their slowest rays can travel together.
//
// A step costs the same for one lane as for all, and a few rays of a tile often take many times as
// many as the rest. These stragglers wait until there are enough to fill a packet of their own.
//
// PoCL keeps each array on the stack once for every work-item of a group, which may be 4,096. So
// the stragglers' is the only one, and it is small.
#ifndef QJ_BLOCK_CL
#define QJ_BLOCK_CL

#include "eye.cl"
#include "march.cl"
#include "tile.cl"

#if defined(QJ_PACKETS) && defined(POCL_DEVICE_ADDRESS_BITS)
#define QJ_BLOCKS

#define QJ_BLOCK_WIDTH 64
#define QJ_BLOCK_HEIGHT 32
#define QJ_BLOCK_PIXELS (QJ_BLOCK_WIDTH * QJ_BLOCK_HEIGHT)
#define QJ_TILES (QJ_BLOCK_PIXELS / QJ_LANES)
#define QJ_FEW (QJ_LANES / 2)  // a packet stops when no more of its rays are moving

// A ray's tag is its pixel's number in the block, plus QJ_BLOCK_PIXELS for each step it has taken.
typedef struct {
    int tag[QJ_LANES + QJ_FEW];
    float t[QJ_LANES + QJ_FEW];
} qj_stragglers;

typedef struct {
    int2 corner, size;  // the second is the picture's
    int tiles, waiting;  // how many tiles have been begun, and how many stragglers there are
} qj_block;

// What one packet found. It is either a tile, or stragglers whose pixels have been drawn as misses.
typedef struct {
    bool is_tile;
    qj_int x, y;
    qj_mask hit;
    qj_vec p, d;
} qj_packet;

QJ_INLINE bool qj_owns_block(void)
{
    return get_global_id(0) % QJ_BLOCK_WIDTH == 0 && get_global_id(1) % QJ_BLOCK_HEIGHT == 0;
}

QJ_INLINE qj_block qj_own_block(void)
{
    const qj_block block = {qj_pixel(0), qj_picture_size(), 0, 0};
    return block;
}

QJ_INLINE bool qj_has_more(qj_block block) { return block.tiles < QJ_TILES || block.waiting > 0; }

// Takes a packet of stragglers if one is due, or else the next tile, and marches it until few of
// its rays are moving. In the end, each ray has taken just the steps that qj_march would give it.
QJ_INLINE qj_packet qj_next_packet(qj_block *block, qj_stragglers *left, qj_set set, float epsilon)
{
    qj_packet packet;
    packet.is_tile = block->tiles < QJ_TILES && block->waiting < QJ_LANES;
    qj_int tag;
    qj_float t = 0.0f;
    int allowed = QJ_MAX_STEPS;
    if (packet.is_tile) {
        const int across = QJ_BLOCK_WIDTH / QJ_TILE_WIDTH, tile = block->tiles++;
#pragma unroll
        for (int lane = 0; lane < QJ_LANES; lane++)
            tag[lane] = qj_lane_shift(lane).y * QJ_BLOCK_WIDTH + qj_lane_shift(lane).x;
        tag += tile / across * QJ_TILE_HEIGHT * QJ_BLOCK_WIDTH + tile % across * QJ_TILE_WIDTH;
    } else {
        for (int spare = block->waiting; spare < QJ_LANES; spare++) {  // these repeat the first
            left->tag[spare] = left->tag[0];
            left->t[spare] = left->t[0];
        }
        block->waiting = max(block->waiting - QJ_LANES, 0);
        __builtin_memcpy(&tag, left->tag + block->waiting, sizeof tag);
        __builtin_memcpy(&t, left->t + block->waiting, sizeof t);
        int most = 0;
        for (int lane = 0; lane < QJ_LANES; lane++)
            most = max(most, left->tag[block->waiting + lane]);
        allowed -= most / QJ_BLOCK_PIXELS;
    }

    const qj_int pixel = tag & (QJ_BLOCK_PIXELS - 1);
    packet.x = block->corner.x + pixel % QJ_BLOCK_WIDTH;
    packet.y = block->corner.y + pixel / QJ_BLOCK_WIDTH;
    packet.p = QJ_EYE;
    packet.d = qj_look_at(qj_to_float(packet.x), qj_to_float(packet.y), block->size);
    const qj_mask wanted =
        qj_enter(&packet.p, packet.d) && packet.x < block->size.x && packet.y < block->size.y;
    const qj_line line = qj_make_line(set, packet.p, packet.d);
    if (packet.is_tile)
        t = line.start;

    epsilon = fmax(epsilon, QJ_MIN_EPSILON);
    const int few = qj_has_more(*block) ? QJ_FEW : 0;
    int steps = allowed;
    const qj_float stride = qj_advance(set, line, &t, epsilon, wanted, few, &steps);
    tag += (allowed - steps) * QJ_BLOCK_PIXELS;
    packet.hit = stride < epsilon;
    packet.p = qj_along(packet.p, packet.d, 0.5f * (t - line.start));

    const qj_mask moving = stride >= epsilon && tag < QJ_MAX_STEPS * QJ_BLOCK_PIXELS;
    if (qj_any(moving)) {
#pragma unroll  // with no branch, since none could be foreseen
        for (int lane = 0; lane < QJ_LANES; lane++) {
            left->tag[block->waiting] = tag[lane];
            left->t[block->waiting] = t[lane];
            block->waiting -= moving[lane];
        }
    }
    return packet;
}

#endif

#endif
