/* Merging neighbouring sorted runs. Each work-item writes one part of the output, however few runs
   are left, and whatever their keys are. */

typedef struct {
    size_t start, end;
} Range;

/* How many of the first `count` merged keys are from the left. Of equal keys, its come first. */
INLINE size_t left_share(global const Key *keys, Range left, Range right, size_t count) {
    size_t low = count - min((ulong)count, (ulong)(right.end - right.start));
    size_t high = min((ulong)count, (ulong)(left.end - left.start));
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (precedes(keys[right.start + count - middle - 1], keys[left.start + middle])) high = middle;
        else low = middle + 1;
    }
    return low;
}

/* Each step waits for the one before it, so two go on at once: from the front and from the back.
   Neither has a branch, which would be mispredicted. */
INLINE void merge_ranges(Side to, Range output, Side from, Range left, Range right) {
    for (size_t steps; (steps = min((ulong)(left.end - left.start), (ulong)(right.end - right.start)) / 2);) {
        for (; steps > 0; steps--) {
            size_t right_first = precedes(from.keys[right.start], from.keys[left.start]);
            move(to, output.start++, from, left.start + (-right_first & (right.start - left.start)));
            right.start += right_first;
            left.start += 1 - right_first;

            size_t left_last = precedes(from.keys[right.end - 1], from.keys[left.end - 1]);
            move(to, --output.end, from, right.end - 1 - (-left_last & (right.end - left.end)));
            left.end -= left_last;
            right.end -= 1 - left_last;
        }
    }
    for (; output.start < output.end; output.start++) {
        bool right_first = left.start == left.end
            || (right.start < right.end && precedes(from.keys[right.start], from.keys[left.start]));
        move(to, output.start, from, right_first ? right.start++ : left.start++);
    }
}

/* The runs have `width` keys, which is a multiple of `span`. */
KERNEL(merge)(SORT_PARAMETERS, ulong width) {
    OPEN_SIDES(from, to);
    Range output = {part_start(span), part_end(span, len)};
    size_t start = output.start - output.start % (2 * width), middle = min(start + width, len);
    Range left = {start, middle}, right = {middle, min(middle + width, len)};

    size_t before = output.start - start, through = output.end - start;
    size_t left_before = left_share(from.keys, left, right, before);
    size_t left_through = left_share(from.keys, left, right, through);
    merge_ranges(to, output, from, (Range){start + left_before, start + left_through},
                 (Range){middle + before - left_before, middle + through - left_through});
}
