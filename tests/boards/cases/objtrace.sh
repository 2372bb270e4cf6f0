# An object in a program, and one in the kernel.
# shellcheck source=tests/boards/board.sh
source "$TESTS/boards/board.sh"
cp "$PROGRAMS/objects" .
run ftctl objtrace -f json --until u:./objects:job_free 'u:./objects:job_submit if id == 1' 'job->state' -- ./objects
same "$(events '"\(.caller)>\(.func):\(.fields.state)"' | tr -d '"')" \
	'main>job_submit:0 main>job_run:1 worker>job_run:13 main>job_free:113'

needs kprobes ftctl objtrace 'k:vfs_read arg1' -- true
# Without types, nothing tells which other functions take the file.
for without in btf btf,hist; do
	FTCTL_WITHOUT=$without run ftctl objtrace -f json --at 'k:rw_verify_area arg2' --until 'k:__fput arg1' \
		'k:vfs_read arg1 if arg3 == 100' -- "$work" read /dev/zero 100
	same "$(events '"\(.caller)>\(.func)"' | tr -d '"' | sed 's/ [a-z_]*>__fput/ __fput/')" \
		"$(printf 'ksys_read>vfs_read vfs_read>rw_verify_area %.0s' 1 2 3)__fput"
done

# A place that is not passed the file gets the one that was last seen, not the one last picked up.
run ftctl objtrace -f json --at 'k:rw_verify_area arg2' --at k:read_zero 'k:do_dentry_open arg1' --until 'k:__fput arg1' \
	-- dd if=/dev/zero of=/dev/null count=1 bs=100 status=none
same "$(jq -s 'map(select(.func)) | . as $steps | (map(.func) | rindex("read_zero")) as $at | $steps[$at].id == $steps[$at - 1].id' out)" true

# A bio from its first page to the completion interrupt.
kernel_has BTF || exit 0
uncached_file
run ftctl objtrace -f json --only bio_add_page,submit_bio,bio_endio k:bio_add_page 'bio->bi_iter.bi_size' \
	-- dd if=/mnt/disk/file of=/dev/null bs=12k status=none
same "$(events '"\(.func)=\(.fields[])"' | tr -d '"' | sed -E 's/ bio_(free|put)=.*//')" \
	'bio_add_page=0 bio_add_page=4096 bio_add_page=8192 submit_bio=12288 bio_endio=0'
# The newest kernels put it in a cache.
[[ $(events 'select(.end) | .func') == '"bio_'@(free|put)'"' ]] || fail 'it did not end once'
has out '"func":"submit_bio","caller":"ext4_mpage_readpages[".]'
