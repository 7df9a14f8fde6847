/* Tickets, which number the work-groups of a launch in the order in which they start.

   Nothing promises that work-groups start in the order of their ids, so one that waits for a lower
   id may hold the very place that the other needs to run. A lower ticket belongs to a work-group
   that has started, and NVIDIA keeps those running. */

/* Work-item 0 gets the ticket. The counter is zero before a launch, and the last ticket wraps it to
   zero again. A launch of one work-group spares itself the trip to memory. */
INLINE uint draw_ticket(global void *counter) {
    uint ticket = 0, last = get_num_groups(0) - 1;
    if (ME == 0 && last > 0) {
        asm volatile("atom.global.inc.u32 %0, [%1], %2;" : "=r"(ticket) : "l"(counter), "r"(last));
    }
    return ticket;
}

/* Puts the ticket in `room` for the whole work-group. It has a barrier. */
INLINE void share_ticket(uint ticket, local Room *room) {
    if (ME == 0) room->ticket = ticket;
    sync_group();
}

INLINE bool has_last_ticket(local const Room *room) {
    return room->ticket + 1 == get_num_groups(0);
}
