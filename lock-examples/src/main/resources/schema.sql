create table logins (phone varchar(32));
create table users (id int primary key, name varchar(100));
create table reports (made_at timestamp with time zone, port int);
create table stock (item varchar(32) primary key, quantity int);
create table orders (item varchar(32));
create table accounts (id varchar(32) primary key, balance bigint);

insert into users values (1, 'first'), (2, 'second'), (3, 'third');
insert into stock values ('tea', 150), ('rice', 150);
insert into accounts values ('A', 100), ('B', 100), ('C', 100);
