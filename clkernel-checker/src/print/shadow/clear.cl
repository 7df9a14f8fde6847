__attribute__((always_inline)) static void ck_clear_shadow(private ck_shadow *shadow) {
    local uint *words = (local uint *)shadow->local_words;
    uint count = 2 * shadow->local_cells;
    for (uint word = shadow->item; word < count; word += shadow->items) words[word] = 0;
}
