# A recording that cb35439 wrote prints as cb35439 printed it.
saved=$TESTS/released/cb35439
for field in _ftcomm _ftcaller _ftg_ _ftz_ _fte_ _ftk_ _ftm _fth; do
	has "$saved/recording.dat" "field:.* $field"
done

run ftctl report "$saved/recording.dat"
diff "$saved/recording.txt" out || fail "the text differs"
same "$(<err)" ''
run ftctl report -f json "$saved/recording.dat"
diff "$saved/recording.json" out || fail "the JSON differs"

# Its fields can be chosen and summed by the names that they were given.
run ftctl report -f json "$saved/recording.dat" 'u:handle if req->name == "text"' 'usdt:numbers if half < 0'
same "$(events .event)" '"usdt:values:numbers" "uprobe:handle"'
run ftctl count -f json --input "$saved/recording.dat" k:ksys_lseek --by bad --sum offset
same "$(rows)" 'key:{bad:null},count:2,sum:3'
