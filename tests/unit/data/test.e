name: e
ID: 7
format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;

	field:int a;	offset:8;	size:4;	signed:1;
	field:int b;	offset:12;	size:4;	signed:1;
	field:unsigned int u;	offset:16;	size:4;	signed:0;
	field:char name[4];	offset:20;	size:4;	signed:1;
	field:u64 big;	offset:24;	size:8;	signed:0;
	field:u8 bytes[8];	offset:32;	size:8;	signed:0;
	field:u8 id[16];	offset:40;	size:16;	signed:0;
	field:__data_loc char[] text;	offset:56;	size:4;	signed:0;

print fmt: ""
