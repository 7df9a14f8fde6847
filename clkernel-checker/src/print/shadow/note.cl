// Notes an access to `bytes` at `offset` of an object, which is ignored unless it has a shadow.
// The work-item is number `lane` of `lanes` that cannot race with each other here.
// An asynchronous copy has no lanes: its word lies beyond those of the work-item that makes it.
__attribute__((always_inline)) static void ck_note_$NAME(private ck_shadow *shadow, uint object, ulong offset, ulong bytes, ulong cell_bytes, uint site, uint code, uint agreeing, uint agreeing_len, uint lane, uint lanes) {
    if (!($HAS_SHADOW)) return;
    ck_access access;
    access.scope = access.scope_len = 0;
    access.party = (shadow->item - lane) << $SHIFT;
    access.party_len = ((lanes == 1 ? 1 : min(lanes, shadow->items - (shadow->item - lane))) << $SHIFT) - $ASYNC;
    access.agreeing = agreeing;
    access.agreeing_len = agreeing_len;
    access.word = shadow->item << $SHIFT | code;
    if ($ASYNC != 0 && lanes == 0) {
        access.party = access.word |= $ASYNC;
        access.party_len = 1;
    }

    ulong start = $START;
    for (ulong done = 0; done < bytes; done += cell_bytes) {
        $INDEX cell = start + (offset + done) / cell_bytes;
        if (cell >= shadow->$NAME_cells) return;
        uint scope = 0, rival = ck_visit_$NAME(shadow, cell, access, &scope);
        if (rival != 0 && shadow->site == 0) {
            shadow->site = site;
            shadow->rival = rival;
            shadow->scope = scope;
            shadow->object = object;
            shadow->offset = offset + done;
        }
    }
}
