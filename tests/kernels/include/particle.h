#pragma once

typedef enum { LIGHT, HEAVY } Weight;
typedef union { int id; float score; } Key;
typedef struct { float2 at; uchar seen; } Visit;
typedef struct { Weight weight; Key key; Visit visits[2]; float mass; } Body;
typedef struct __attribute__((packed)) { char tag; float4 color; } Paint;
