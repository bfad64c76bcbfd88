"""Small exports in each tool's layout."""

# ruff: noqa: E501

_IMPORT_IDS = [
    "startDate",
    "endDate",
    "status",
    "_recordId",
    "recipientEmail",
    "Course",
    "QID1",
    "QID2",
    "QID3_TEXT",
]
_THIRD_ROW = ",".join(
    '"{""ImportId"":""' + name + '""' + ',""timeZone"":""Z""' * name.endswith("Date") + '}"'
    for name in _IMPORT_IDS
)
QUALTRICS = f"""StartDate,EndDate,Status,ResponseId,RecipientEmail,Course,Q1,Q1,Q3
Start Date,End Date,Response Type,Response ID,Recipient Email,Course,The teacher was clear,Pace,Anything else?
{_THIRD_ROW}
2024-12-14 04:20:00,2024-12-14 04:30:00,0,R_1,ann@example.edu,S1,5,3,"Good, says Priya Raman (s1234567)"
2024-12-01 16:00:00,2024-12-01 16:05:00,1,R_2,,S1,1,1,
2024-12-01 16:00:00,2024-12-01 16:05:00,Spam,R_3,,S1,1,1,
2024-12-01 16:00:00,2024-12-01 17:00:00,IP Address,R_4,bo@example.edu,S1,4,-99,
"""

CANVAS = """name,id,sis_id,section,section_id,section_sis_id,submitted,attempt,901: Clear?,1,902: Fair?,1,n correct,score
Ann,11,,One,1,S1,2024-12-02 10:00:00 UTC,2,5,0,4,0,0,0
Ann,11,,One,1,S1,2024-12-01 10:00:00 UTC,1,1,0,1,0,0,0
Bo,12,,Two,2,S2,2024-12-01 11:00:00 UTC,1,2,0,3,0,0,0
"""
CANVAS_IN_GERMAN = """Abschnitt,Abschnitts-ID,Abschnitts-SIS-ID,abgegeben,901: Clear?,1,902: Fair?,1,n richtig,Punkte
Eins,1,S1,2024-12-02 10:00:00 UTC,5,0,4,0,0,0
Zwei,2,S2,2024-12-01 11:00:00 UTC,2,0,3,0,0,0
"""

WENJUANXING = """序号,提交答卷时间,所用时间,来源,来自IP,1、您的姓名,2、课程名称,3、请评价—讲解清楚,4、您的建议
1,2024/12/1 10:00:05,62秒,微信,192.0.2.1,甲,高等数学,很满意,希望多讲例题
2,2024/12/1 10:02:00,40秒,微信,192.0.2.2,乙,高等数学,一般,(空)
3,2024/12/2 9:00:00,35秒,微信,192.0.2.3,丙,高等数学,(跳过),(空)
"""

ONEROSTER = {
    "academicSessions.csv": "sourcedId,status,title,type\nt1,,fall,term\n",
    "orgs.csv": "sourcedId,name,type\no1,Maths,department\n",
    "courses.csv": "sourcedId,title,courseCode,orgSourcedId\nc1,Calculus,MATH1,o1\n",
    "classes.csv": "sourcedId,status,courseSourcedId,termSourcedIds\nS1,,c1,t1\nS2,,c1,t1\nS3,tobedeleted,c1,t1\n",
    "enrollments.csv": "classSourcedId,userSourcedId,role,status\n"
    "S1,T1,teacher,\nS1,T2,teacher,\nS1,T3,administrator,\nS3,T1,teacher,\n"
    "S1,u1,student,\nS1,u1,student,\nS1,u2,student,\nS1,u3,student,tobedeleted\n",
    "users.csv": "never opened",
}
