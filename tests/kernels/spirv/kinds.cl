// A parameter of every kind:
//
//     clang-15 -c -Xclang -no-opaque-pointers -target spir64 -emit-llvm -cl-std=CL1.2 kinds.cl
//     llvm-spirv-15 kinds.bc

typedef enum { OFF, ON } Mode;
typedef union { int whole; uchar parts[4]; } Word;
typedef struct { char tag; float3 pos; ushort n[2]; Word word; } Item;
typedef struct __attribute__((packed)) { char tag; int count; } Tight;

kernel void values(Item item, Tight tight, Mode mode, uchar small, float3 v, global float *out) {
    out[0] = item.pos.y + tight.count + mode + small + v.z;
}

kernel void pointers(global Item *items, constant int (*rows)[3], local float2 *scratch, global void *bytes) {
    scratch[0] = items->pos.xy;
    items->n[1] = rows[1][2] + scratch[0].x + *(global char *)bytes;
}

kernel void images(read_only image2d_t from, sampler_t sampler, write_only image2d_array_t to) {
    write_imagef(to, (int4)0, read_imagef(from, sampler, (int2)0));
}
